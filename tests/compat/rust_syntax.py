"""Turns the types and generics of rustdoc's JSON back into Rust."""

import re
from dataclasses import dataclass
from typing import Any

# Rustdoc names the private module that defines an item. Other crates export it from their root, or
# from the longest of these that its path starts with.
PUBLIC_MODULES = """
    prost::encoding rustls::crypto shakmaty::uci std::sync::atomic tokio::fs tokio::net
    tokio_util::sync tonic::body tonic::client tonic::codec tonic::codegen tonic::server
    tonic::service tonic::service::interceptor tonic::transport
"""


@dataclass
class Syntax:
    # The crate's table of where each id is defined.
    paths: dict[str, Any]
    # Where Elomill's crates export what they define.
    exports: dict[str, str]
    # What stands for `Self`, and for a lifetime that is left out.
    own: str = "Self"
    elided: str = "'_"

    def name(self, item: int) -> str:
        crate, *rest = self.paths[str(item)]["path"]
        if crate.startswith("elomill"):
            # An alias may hold a type that no program can name.
            return self.exports.get("::".join([crate, *rest]), "_")
        root = f"std::{rest[0]}" if crate in ["std", "core", "alloc"] else crate
        full = "::".join([root.split("::")[0], *rest])
        modules = [it for it in PUBLIC_MODULES.split() if full.startswith(it + "::")]
        return f"::{max([root, *modules], key=len)}::{rest[-1]}"

    def path(self, path: Any, *more: str) -> str:
        name, arguments = self.name(path["id"]), path["args"] or {}
        if call := arguments.get("parenthesized"):
            return (
                f"{name}({self.types(call['inputs'])}) -> {self.type(call['output'])}"
            )
        angle = arguments.get("angle_bracketed", {"args": [], "constraints": []})
        listed = [self.type(it.get("type", it)) for it in angle["args"]]
        for it in angle["constraints"]:
            listed.append(
                f"{it['name']} = {self.type(it['binding']['equality']['type'])}"
            )
        return f"{name}<{', '.join([*listed, *more])}>" if listed or more else name

    def types(self, nodes: list[Any]) -> str:
        return "".join(f"{self.type(node)}, " for node in nodes)

    def type(self, node: Any) -> str:
        match node:
            case None:
                return "()"
            case {"generic": "Self"}:
                return self.own
            case {"lifetime": None | "'_"}:
                return self.elided
            case (
                {"generic": str(name)}
                | {"primitive": str(name)}
                | {"lifetime": str(name)}
            ):
                return name
            case {"resolved_path": path}:
                return self.path(path)
            case {"tuple": parts}:
                return f"({self.types(parts)})"
            case {"slice": inner}:
                return f"[{self.type(inner)}]"
            case {"array": {"type": inner, "len": length}}:
                return f"[{self.type(inner)}; {length}]"
            case {
                "borrowed_ref": {
                    "lifetime": lifetime,
                    "is_mutable": is_mutable,
                    "type": inner,
                }
            }:
                lifetime = self.type({"lifetime": lifetime})
                return f"&{lifetime} {'mut ' * is_mutable}({self.type(inner)})"
            case {"function_pointer": {"sig": {"inputs": inputs, "output": output}}}:
                return (
                    f"fn({self.types([it for _, it in inputs])}) -> {self.type(output)}"
                )
            case {"impl_trait": bounds}:
                return f"impl {self.bounds(bounds)}"
            case {"dyn_trait": {"traits": traits, "lifetime": lifetime}}:
                names = [self.path(it["trait"]) for it in traits]
                return "dyn " + " + ".join(filter(None, [*names, lifetime]))
            case {"qualified_path": {"name": name, "self_type": owner, "trait": trait}}:
                # For the short form `T::Error`, rustdoc leaves out the trait's argument.
                trait = re.sub(
                    "GrpcService$", r"\g<0><::tonic::body::Body>", self.path(trait)
                )
                return f"<{self.type(owner)} as {trait}>::{name}"
        raise NotImplementedError(node)

    def bounds(self, bounds: list[Any]) -> str:
        return " + ".join(self.bound(bound) for bound in bounds)

    def bound(self, bound: Any) -> str:
        match bound:
            case {
                "trait_bound": {
                    "trait": trait,
                    "modifier": modifier,
                    "generic_params": [],
                }
            }:
                return ("?" if modifier == "maybe" else "") + self.path(trait)
            case {"outlives": lifetime}:
                return str(lifetime)
            case {"use": captured}:
                return (
                    f"use<{', '.join(name for it in captured for name in it.values())}>"
                )
        raise NotImplementedError(bound)

    def generics(self, *scopes: Any) -> tuple[list[str], str]:
        """The names of the parameters, lifetimes first, and a `where` clause with all bounds."""
        names, clauses = [], []
        for scope in scopes:
            for parameter in scope["params"]:
                name, kind = parameter["name"], parameter["kind"]
                if "lifetime" in kind:
                    names.append(name)
                elif not kind["type"]["is_synthetic"]:
                    names.append(name)
                    clauses.append(f"{name}: {self.bounds(kind['type']['bounds'])}")
            for predicate in scope["where_predicates"]:
                if it := predicate.get("lifetime_predicate"):
                    clauses.append(f"{it['lifetime']}: {' + '.join(it['outlives'])}")
                else:
                    it = predicate["bound_predicate"]
                    clauses.append(
                        f"{self.type(it['type'])}: {self.bounds(it['bounds'])}"
                    )
        return sorted(
            names, key=lambda name: name[0] != "'"
        ), f"where {', '.join(clauses)}"
