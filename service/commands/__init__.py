"""The subcommands. Each file here is one, with the file's name and its docstring as the help.

It defines `add_arguments(parser)`, and `run(arguments)`, which gives an `Outcome` for each input.
Every start imports all these files, so they import what is slow only inside `run`.
"""
