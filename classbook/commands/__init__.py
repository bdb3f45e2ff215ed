"""Arguments and printing for the subcommands. Heavy libraries load only when one runs."""
