"""Web pages without their menus, banners and footers, placed by section."""

from __future__ import annotations

import re
from collections.abc import Callable

from lxml import etree

from synthyard.corpus.readers.document import DocumentBuilder, ReadResult, usable_title
from synthyard.corpus.readers.html_blocks import HEADINGS, add_blocks, parse_html, text_of
from synthyard.corpus.readers.package import Element
from synthyard.settings.reading import ReadingSettings
from synthyard.text.decoding import decode

_DECLARED_ENCODING = re.compile(
    rb"""<(?:meta|\?xml)[^>]*?(?:charset|encoding)=["' ]*([\w-]+)""", re.I
)
_MENU_ROLES = frozenset(
    ("navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog")
)
_MENU_NAME = re.compile(
    r"(?:^|[\s_-])(?:(?:top|main|side|sub)?(?:nav|menu)|navbar|navigation|navbox|menubar|sidebar"
    r"|breadcrumbs?|footer|masthead|cookies?|consent|share|social|newsletter|pagination|toc|skip"
    r"|ads?|advert\w*|related|editsection|headerlink|sr-only|visually-hidden)(?:$|[\s_-])",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_REMOVED = "synthyard-removed"


def read_html(data: bytes, settings: ReadingSettings) -> ReadResult:
    root = parse_page(data)
    stated_title = usable_title(root.findtext(".//title") or "")
    etree.strip_elements(root, "title", with_tail=False)
    builder = DocumentBuilder()
    _remove(root, _is_marked_as_menu)
    content = _content(root)
    size = _size(content)
    _remove(content, lambda element: _looks_like_menu(element) and _size(element) < size / 2)
    add_blocks(builder, content)
    headline = next((" ".join(text_of(each).split()) for each in content.iter("h1")), "")
    # A page's <title> is often its headline followed by the site's name.
    is_repeated = headline and stated_title.startswith(headline)
    builder.title = headline if is_repeated or not stated_title else stated_title
    return builder.result()


def parse_page(data: bytes) -> Element:
    declared = _DECLARED_ENCODING.search(data[:4096])
    return parse_html(decode(data, declared=declared[1].decode() if declared else None))


def _content(root: Element) -> Element:
    marked = [each for each in root.iter() if each.tag == "main" or each.get("role") == "main"]
    main = max(marked, key=_size, default=root)
    return main if _size(main) >= _size(root) / 5 else root


def _remove(root: Element, is_unwanted: Callable[[Element], bool]) -> None:
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if element is root or element.tag == "body":
            continue
        if element.tag in ("pre", "code"):
            walk.skip_subtree()
        elif is_unwanted(element):
            element.tag = _REMOVED
            walk.skip_subtree()
    etree.strip_elements(root, _REMOVED, with_tail=False)


def _is_marked_as_menu(element: Element) -> bool:
    if element.tag in ("nav", "dialog", "noscript") or element.get("role") in _MENU_ROLES:
        return not _holds_content(element)
    if element.get("hidden") not in (None, "until-found"):
        return not _holds_content(element)
    if _HIDDEN_STYLE.search(element.get("style", "")):
        return not _holds_content(element)
    if element.tag not in ("header", "footer", "aside") or _holds_content(element):
        return False
    if next(element.iterancestors("article", "main", "section", "blockquote"), None) is not None:
        return _link_share(element) > 0.5 and element.find(".//h1") is None
    return element.tag != "header" or element.find(".//h1") is None or _link_share(element) > 0.5


def _holds_content(element: Element) -> bool:
    """A tag that was never closed takes in the rest of the page."""
    if element.find(".//main") is not None:
        return True
    return element.find(".//h1") is not None and element.find(".//article") is not None


def _looks_like_menu(element: Element) -> bool:
    if element.tag in HEADINGS:
        return False
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if _MENU_NAME.search(names) and not _is_section(element):
        return True
    if element.tag not in ("ul", "ol", "div", "td", "menu"):
        return False
    links = element.findall(".//a")
    if len(links) < 3 or _link_share(element) < 0.8:
        return False
    # Titles in a reading list and names in a table are content. A menu's entries are short.
    in_data = element.tag == "td" and element.find("../../tr/th") is not None
    return not in_data and _size(element) / len(links) < 25


def _is_section(element: Element) -> bool:
    """Whether its name may be its subject, as with id="social-history" or id="cookies"."""
    if element.tag in ("article", "main") or element.find(".//h1") is not None:
        return True
    if _MENU_NAME.search(element.get("class", "")):
        return _size(element) > 1500 and _link_share(element) < 0.2
    parent = element.getparent()
    if parent is not None and parent.tag in HEADINGS:
        return True
    opens_with_heading = len(element) > 0 and element[0].tag in HEADINGS
    return element.tag == "section" or (opens_with_heading and _link_share(element) < 0.3)


def _size(element: Element) -> int:
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return len("".join(text.split()))


def _link_share(element: Element) -> float:
    linked = sum(_size(link) for link in element.iter("a") if link.get("href") is not None)
    return linked / max(_size(element), 1)
