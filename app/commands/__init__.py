"""One module per subcommand, each with `add_arguments(parser)` and `run(args) -> int`.

Heavy imports belong inside `run`, so that `--help` and usage errors answer at once.
"""
