"""Inputs that are too long to show. An example names one with `made_by`."""


def _chain(length, body):
    """Functions f0, f1 and so on, each of which holds `body` around a call of the next."""
    bodies = [body.replace("CALL", f"func.call @f{i + 1}() : () -> ()") for i in range(length)]
    return "\n".join(
        f"func.func @f{index}() {{\n{text}\nreturn\n}}"
        for index, text in enumerate([*bodies, '"test.Work"() : () -> ()'])
    )


def doubling_calls():
    return _chain(24, "CALL\nCALL")


def nested_calls():
    return _chain(70, '"test.Region"() ({\nCALL\n"test.End"() : () -> ()\n}) : () -> ()')
