"""The README and docs/: their Python runs, their links lead somewhere, and their commands exist."""

import re
import shlex
from itertools import pairwise, takewhile
from pathlib import Path
from urllib.parse import urlsplit

import click
import pytest
from markdown_it import MarkdownIt  # rich brings it

from jam_edge.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page, language):
    return [token for token in parse(page) if token.type == "fence" and token.info == language]


def spans(page):
    return [span for token in parse(page) for span in token.children or ()]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each([page for page in PAGES if blocks(page, "python")])
def test_the_python_runs_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        above = "\n" * (block.map[0] + 1)  # so that a traceback gives the page's own line
        exec(compile(above + block.content, page, "exec"), names)


def anchors(page):
    """As GitHub makes them from the headings."""
    titles = [title.content for tag, title in pairwise(parse(page)) if tag.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for span in spans(page):
        link = urlsplit(span.attrs.get("href") or span.attrs.get("src", ""))
        target = page.parent / link.path if link.path else page
        if not link.scheme and not (
            target.exists() and (not link.fragment or link.fragment in anchors(target))
        ):
            yield link.geturl()


@each(PAGES)
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


def unknown_words(page):
    """The commands and options, in shell blocks and in the text, that jam-edge does not have."""
    lines = [line for block in blocks(page, "sh") for line in block.content.replace("\\\n", "").splitlines()]
    lines += [span.content for span in spans(page) if span.type == "code_inline"]
    for call in re.finditer(r"(?:^|[ /])jam-edge (.*)", "\n".join(lines), re.MULTILINE):
        command = cli
        for word in takewhile(lambda word: word not in ("|", "&&"), shlex.split(call[1], comments=True)):
            context = click.Context(command)
            if re.match("--?[a-z]", word):
                if not any(word in p.opts + p.secondary_opts for p in command.get_params(context)):
                    yield word
            elif isinstance(command, click.Group) and word.islower():
                command = command.get_command(context, word)
                if command is None:
                    yield word
                    break


@each(PAGES)
def test_commands_and_options_exist(page):
    assert list(unknown_words(page)) == []


def test_the_checks_find_mistakes(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`\n[a](#a-title) [b](#b) ![c](c.png) [d](https://example.org#d) `jam-edge clasify x`\n"
        "```sh\ncat x | jam-edge classify - --rate 1M --speed 2 | head -n1  # --not\n```\n"
    )
    assert list(broken_links(page)) == ["#b", "c.png"]
    assert list(unknown_words(page)) == ["--speed", "clasify"]


def test_the_readme_lists_every_page():
    linked = {ROOT / span.attrs.get("href", "").partition("#")[0] for span in spans(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page not in linked] == []
