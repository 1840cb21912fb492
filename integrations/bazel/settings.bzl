"""A flag whose value is text, so that this module depends on no other."""

TextInfo = provider("The value of a flag.", fields = ["value"])

text_flag = rule(
    implementation = lambda ctx: TextInfo(value = ctx.build_setting_value),
    build_setting = config.string(flag = True),
)
