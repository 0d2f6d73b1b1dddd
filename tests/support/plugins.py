"""Plugins made on the spot."""

from synthyard.plugins import AgenticTaskContribution, Plugin


class Provider:
    task_name = "synthesizer"
    system_prompt_policy = "unsupported"
    state_version = 1

    def __init__(self, provider_id, run, **attributes):
        vars(self).update(provider_id=provider_id, run=run, **attributes)


def plugin_of(provider_id, run=None, *, plugin_id=None, graph_types=(), **attributes):
    """A plugin whose one provider calls `await run(context)`."""
    provider = Provider(provider_id, run, **attributes)

    class OnTheSpot(Plugin):
        def agentic_tasks(self):
            return [AgenticTaskContribution(provider.task_name, provider_id, lambda: provider)]

        def graph_types(self):
            return graph_types

    OnTheSpot.plugin_id = plugin_id or provider_id
    return OnTheSpot()


def install(folder, name, source):
    """Lay a one-module distribution in `folder`, with `PLUGIN` as its entry point."""
    info = folder / f"{name}-1.0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[synthyard.plugins]\n{name} = {name}:PLUGIN\n")
    (folder / f"{name}.py").write_text(source)
