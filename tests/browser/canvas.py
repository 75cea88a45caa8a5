"""Ways to work the canvas."""

import re

from playwright.sync_api import expect

from raiz.agents.operations.drafts import get_draft


def opened(page, agent):
    page.goto(f"/agents/{agent.id}")
    expect(page.locator("#board")).to_have_class(re.compile("is-drawn"))
    return page


def card(page, node_id):
    return page.locator(f".node[data-node-id={node_id}]")


def added(page, label):
    """The id of the node with this name."""
    return page.locator(".node", has=page.get_by_text(label, exact=True)).get_attribute("data-node-id")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def saved(page, actor, agent):
    expect(page.locator("[data-when=saved]")).to_be_visible()
    return get_draft(actor, agent.id)


def connections(draft):
    return [(edge.source, edge.to, edge.condition) for edge in draft.content.flow.edges]


def instructions(page):
    return page.locator("#field-instructions")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
