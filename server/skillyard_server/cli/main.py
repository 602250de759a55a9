"""The commands. Each has its flags in its own module."""

import importlib

import typer

# For each panel of the help: a module, and the commands or groups of commands in it.
_PANELS = {
    "Commands": {"up": "up", "ask": "ask", "chat": "chat", "route": "route"},
    "Approvals, jobs and files": {
        "operate.approvals": "approvals",
        "operate.jobs": "jobs",
        "operate.download": "download",
        "operate.audit": "audit",
    },
    "Writing skills": {
        "new": "new",
        "lint": "lint",
        "screen": "screen",
        "calibrate": "calibrate",
        "regress": "regress",
        "evaluate": "eval",
    },
    "Operating a server": {
        "operate.publishing": "publish rollback releases diff history export learn",
        "operate.traces": "drift traces",
        "operate.doctor": "doctor",
        "operate.access": "backup restore token",
        "operate.catalogue": "skills canary",
        "operate.entities": "entities",
        "operate.feedback": "feedback",
    },
    "Fitting into other systems": {
        "mount": "mount",
        "agents": "mcp tools",
        "quantize": "quantize",
        "sidecar": "fetch health",
    },
}


def program(wanted: str = "") -> typer.Typer:
    """If `wanted` is a command, it has that one alone, since the others take time to import."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Turns a sentence into one typed RPC, or asks, or declines.")(lambda: None)
    commands = {
        name: (panel, module)
        for panel, modules in _PANELS.items()
        for module, names in modules.items()
        for name in names.split()
    }
    for name in [wanted] if wanted in commands else commands:
        panel, module = commands[name]
        defined = vars(importlib.import_module(f"{__package__}.{module}"))
        command = defined["evaluate" if name == "eval" else name]
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
    return app
