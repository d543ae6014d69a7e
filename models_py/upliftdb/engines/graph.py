"""dbt's graph of models, for running its Python steps outside dbt."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

from upliftdb.steps import STEPS, step
from upliftdb.steps.relations import Relation


@dataclass(frozen=True)
class Graph:
    """By model name: its relation, and the models that it reads, in the order of its refs."""

    relations: dict[str, str]
    refs: dict[str, list[str]]

    @classmethod
    def of(cls, nodes: Iterable[Any]) -> Graph:
        models = [node for node in nodes if node.resource_type == "model"]
        return cls(
            {model.name: model.relation_name for model in models},
            {model.name: [ref.name for ref in model.refs] for model in models},
        )

    def stages(self, models: Collection[str]) -> Iterator[list[str]]:
        """Each of `models` after those that it reads: a run of SQL models, or one Python step."""
        refs = {name: [ref for ref in self.refs[name] if ref in models] for name in models}
        order, steps = TopologicalSorter(refs), list[str]()
        order.prepare()
        while order.is_active():
            queries: list[str] = []
            while ready := order.get_ready():
                steps += [name for name in ready if name in STEPS]
                queries += (found := [name for name in ready if name not in STEPS])
                order.done(*found)
            if queries:
                yield queries
            if steps:
                yield steps[:1]
                order.done(steps.pop(0))

    def after(self, model: str) -> set[str]:
        """The models that depend on `model`, however indirectly."""
        found = {model}
        for name in TopologicalSorter(self.refs).static_order():
            if found.intersection(self.refs.get(name, ())):
                found.add(name)
        return found - {model}

    def run_step(self, model: str, open_relation: Callable[[str], Relation]) -> Any:
        return step(model)(*(open_relation(self.relations[ref]) for ref in self.refs[model]))
