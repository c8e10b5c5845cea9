"""reference.py [--check]: writes the API reference from the headers' comments.

Doxygen finds what is public and where it is declared. The declaration and its comment are then taken from the header
as they stand. With --check it writes nothing, and fails if a page is stale or a function or a type has no comment.
"""

import dataclasses
import functools
import pathlib
import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml

ROOT = pathlib.Path(__file__).resolve().parents[1]
INCLUDE = ROOT / "include"
INDEX = ROOT / "docs/reference.md"
PAGES = ROOT / "docs/reference"

# A name is listed under the first of these headers that includes it.
HEADERS = ["infer", "core", "neurite", "equations", "classic", "fit", "io", "onnx", "series", "openmp", "mpi"]
PRIVATE_NAMESPACES = {"detail", "kernel", "simd", "blas", "impl", "constant", "batched"}
# Members that the library calls on a policy. The policy's concept describes them once, so they need no comment each.
HOOKS = {"value", "slope", "weights_per_unit", "forward", "backward", "evaluate", "curvature", "scale", "accepts",
         "rule", "plan", "start", "refuse", "correct", "solve", "position", "workers", "run", "sum", "share", "fields",
         "check", "operator()", "higher_slopes"}
# The nested types that hold a trainer's state while it runs.
TRAINER_STATE = {"run", "equations"}
# What a declaration has for the compiler's sake alone.
NOISE = re.compile(r"\b(NEURITE_[A-Z_]+\b(?!\()|inline\b|friend\b) ?|"
                   r"\[\[(nodiscard|maybe_unused|gnu::.*?)\]\] ?| *//.*")
RESULTS_PARAMETER = re.compile(r",\s+detail::result_family Results = NEURITE_RESULTS\([^()]*\)")

DOXYFILE = """
INPUT = {include}
RECURSIVE = YES
EXCLUDE_PATTERNS = *-inl.hpp
# Doxygen 1.9 misreads a nested inline namespace.
INPUT_FILTER = "sed s/::inline.NEURITE_TARGET//"
EXTRACT_ALL = YES
EXTRACT_STATIC = YES
GENERATE_HTML = NO
GENERATE_LATEX = NO
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
XML_OUTPUT = {output}
MACRO_EXPANSION = YES
EXPAND_ONLY_PREDEF = YES
SEARCH_INCLUDES = NO
PREDEFINED = NEURITE_API= NEURITE_TAGGED_API= NEURITE_TAGGED= NEURITE_INLINE= NEURITE_KERNEL= NEURITE_COLD= NEURITE_LAMBDA=
HAVE_DOT = NO
QUIET = YES
WARN_LOGFILE = {output}/warnings
"""

INTRODUCTION = """# API reference

All names are in `neurite`. Those in `detail`, `kernel`, `simd` and `blas` are not public. A *sample* is a braced list,
or a sized range of numbers such as an array, a span or a 1-D tensor. *Rows* are any xtensor expression, Eigen matrix or
container with a row for each sample; one dimension is one column. Results own their numbers, in
[containers that follow the header](networks.md#with-and-without-xtensor). Bad input throws `error`.

`.scripts/reference.py` writes these pages from the headers' comments. Each name is on the page of the first header that
gives it.
"""


@functools.cache
def lines_of(path):
    return path.read_text().splitlines()


def included_by(path, seen):
    """A header and those that it includes, each before the ones that it needs."""
    if path not in seen:
        seen.append(path)
        for name in re.findall(r"^#include <(neurite/.*)>", path.read_text(), re.M):
            included_by(INCLUDE / name, seen)
    return seen


def code_of(line):
    return re.sub(r" *//.*", "", line).strip()


def declaration_at(lines, first, kind):
    """The text from a line up to its body or its end. A value keeps its initialiser, and a concept its definition."""
    indent = len(lines[first]) - len(lines[first].lstrip())
    text = "\n".join(NOISE.sub("", line[indent:]) for line in lines[first:first + 40])
    text = RESULTS_PARAMETER.sub("", text)
    depth = 0
    for k, c in enumerate(text):
        has_body = kind in ("function", "class", "enum") and not re.search(r"requires( \(.*\))? $", text[:k])
        starts_body = c == "{" or kind == "function" and text[k - 1:k + 2] == " : "
        if depth == 0 and (c == ";" or has_body and starts_body):
            return text[:k].rstrip()
        depth += (c in "({[") - (c in ")}]")
    return text.splitlines()[0]


@dataclasses.dataclass
class Entity:
    kind: str
    name: str
    path: pathlib.Path
    line: int
    members: list = dataclasses.field(default_factory=list)

    def __post_init__(self):
        lines = lines_of(self.path)
        first = self.line - 1
        while (above := code_of(lines[first - 1])) and not re.search(r"^#|[;{:]$|}$(?<!; })|\) (const )?{.*}$", above):
            if self.kind == "enumvalue":
                break
            first -= 1
        top = first
        while lines[top - 1].strip().startswith("//"):
            top -= 1
        comment = [line.strip()[3:].strip() for line in lines[top:first] if line.strip().startswith("///")]
        self.comment = " ".join(comment + re.findall(r"///< (.*)", lines[self.line - 1]))
        self.declaration = self.name if self.kind == "enumvalue" else declaration_at(lines, first, self.kind)

    @property
    def is_shown(self):
        is_routine = re.search(r"= (default|delete)$|~\w+\(|operator=\(", self.declaration)
        return "@private" not in self.comment and not (is_routine and not self.comment)


def public_name(qualified):
    """Without `neurite` and its inline namespace, or None for what is private or is a specialisation."""
    parts = [part for part in qualified.split("::") if part != "NEURITE_TARGET"]
    is_public = parts[0] == "neurite" and not PRIVATE_NAMESPACES & set(parts) and "<" not in qualified
    is_public = is_public and not (len(parts) > 2 and parts[-1] in TRAINER_STATE)
    return "::".join(parts[1:]) if is_public else None


def entity_of(element, kind, name):
    where = element.find("location")
    if name.endswith("operator<<"):  # Doxygen gives it the line of the declaration before.
        return Entity(kind, name, ROOT / where.get("bodyfile"), int(where.get("bodystart")))
    return Entity(kind, name, ROOT / where.get("declfile", where.get("file")),
                  int(where.get("declline", where.get("line"))))


def members_of(compound, prefix):
    for element in compound.iterfind("sectiondef/memberdef[@prot='public']"):
        kind = element.get("kind")
        if kind == "friend" and not element.findtext("argsstring"):
            continue
        member = entity_of(element, "function" if kind == "friend" else kind, prefix + element.findtext("name"))
        lines = lines_of(member.path)
        for value in element.iterfind("enumvalue/name"):
            named = re.compile(rf"\b{value.text}\b")
            line = next(k for k in range(member.line - 1, len(lines)) if named.search(code_of(lines[k])))
            member.members.append(Entity("enumvalue", value.text, member.path, line + 1))
            if line == member.line - 1:
                member.members[-1].comment = ""
        yield member
        if kind == "function":
            yield from overloads_after(member)


def overloads_after(function):
    """Doxygen takes overloads that differ only in their constraints or in a & for one, so they are looked for here."""
    lines = lines_of(function.path)
    indent = re.match(" *", lines[function.line - 1])[0]
    declares = re.compile(rf"{indent}(?=\S)([^{{(=]* )?{re.escape(function.name.split('::')[-1])}\(")
    for k in range(function.line, len(lines)):
        if re.match(r"(inline )?namespace|} // namespace" + (r"|private:|protected:|};" if indent else ""), lines[k]):
            return
        if declares.match(code_of(lines[k]) and lines[k]):
            yield Entity("function", function.name, function.path, k + 1)


def in_order(entities):
    by_place = {(each.path, each.line, each.name): each for each in entities}
    return [each for _, each in sorted(by_place.items()) if each.is_shown]


def public_entities():
    with tempfile.TemporaryDirectory() as output:
        subprocess.run(["doxygen", "-"], input=DOXYFILE.format(include=INCLUDE, output=output), text=True, check=True,
                       cwd=ROOT)
        compounds = [xml.parse(path).find("compounddef") for path in sorted(pathlib.Path(output).glob("*neurite*.xml"))]
    found, hidden = [], []
    for compound in compounds:
        kind, name = compound.get("kind"), public_name(compound.findtext("compoundname"))
        if name is None:
            continue
        if kind == "namespace":
            found += members_of(compound, name and name + "::")
        elif kind in ("class", "struct", "concept"):
            entity = entity_of(compound, "concept" if kind == "concept" else "class", name)
            entity.members = in_order(each for each in members_of(compound, "")
                                      if each.comment or each.kind != "function" or each.name not in HOOKS)
            (found if entity.is_shown and compound.get("prot", "public") == "public" else hidden).append(entity)
    return in_order(each for each in found if not any(each.name.startswith(outer.name + "::") for outer in hidden))


def grouped(entities):
    """A declaration with no comment shares that of the one before it, if they have one name."""
    groups = []
    for each in entities:
        if groups and not each.comment and each.name == groups[-1][0].name:
            groups[-1].append(each)
        else:
            groups.append([each])
    return groups


def without_comments(entities):
    for first, *_ in grouped(entities):
        if not first.comment and first.kind in ("function", "class", "enum", "concept"):
            yield f"{first.path.relative_to(ROOT)}:{first.line}: {first.name} has no comment"
        yield from without_comments(first.members)


def prose(comment):
    parts = re.split(r"(`.*?`)", comment)
    text = "".join(part if part.startswith("`") else re.sub(r"([<*])", r"\\\1", part) for part in parts)
    return re.sub(r"@throws ([\w:]+)", r"*Throws* `\1`", text.replace("@pre ", "*Requires:* "))


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def section(group):
    first = group[0]
    declarations = "\n".join(each.declaration for each in group)
    text = f"```c++\n{declarations}\n```\n\n" + (f"{prose(first.comment)}\n\n" if first.comment else "")
    if members := grouped(member for each in group for member in each.members):
        text += f"| {'Value' if first.kind == 'enum' else 'Member'} | Meaning |\n|---|---|\n"
        for overloads in members:
            spelt = "<br>".join(f"`{cell(each.declaration)}`" for each in overloads)
            text += f"| {spelt} | {cell(prose(overloads[0].comment))} |\n"
        text += "\n"
    return text


def pages(entities):
    index, listed, written = INTRODUCTION, set(), {}
    for header in HEADERS:
        path = INCLUDE / f"neurite/{header}.hpp"
        own = [each for each in included_by(path, []) if each not in listed]
        listed.update(own)
        by_name = {}
        for group in grouped(each for file in own for each in entities if each.path == file):
            by_name.setdefault(group[0].name, []).append(group)
        purpose = next(line[3:] for line in lines_of(path) if line.startswith("// "))
        title = f"`<neurite/{header}.hpp>`"
        body = "".join(f"## `{name}`\n\n" + "".join(map(section, by_name[name])) for name in by_name)
        written[PAGES / f"{header}.md"] = f"# {title}\n\n{prose(purpose)}\n\n{body.rstrip()}\n"
        names = ", ".join(f"[`{name}`](reference/{header}.md#{re.sub(r'[^a-z0-9_]', '', name)})"
                          for name in sorted(by_name))
        index += f"\n## [{title}](reference/{header}.md)\n\n{prose(purpose)}\n\n{names}\n"
    return written | {INDEX: index}


def main(check):
    entities = public_entities()
    faults = list(without_comments(entities))
    for path, text in pages(entities).items():
        if not check:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            faults.append(f"{path.relative_to(ROOT)} is stale: run python3 .scripts/reference.py")
    for fault in faults:
        print(fault)
    return check and bool(faults)


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv[1:]))
