"""General guidance, written from one case's feedback."""

from collections.abc import Mapping

from pydantic import Field

from evals.cases.inputs import CaseInput
from evals.checks.check import Conduct
from evals.checks.masking.mask import LABEL, Mask
from evals.checks.material import describe_agent, describe_message, without_empty
from evals.checks.replay_judge import Expected, describe_reply
from evals.prompts import prompt
from raiz.llm.client import Models
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content
from raiz.runtime.transcript import Said

HEADINGS = {
    "es": ("Cuándo aplica", "Qué hacer", "Excepciones"),
    "pt": ("Quando se aplica", "O que fazer", "Exceções"),
    "en": ("When it applies", "What to do", "Exceptions"),
}


class Proposal(Answer):
    applies_when: str = Field(alias="appliesWhen")
    guidance: str
    exceptions: str

    def added_to(self, instructions: str, language: str) -> str:
        """The instructions stay word for word."""
        headings = HEADINGS.get(language.partition("-")[0], HEADINGS["en"])
        parts = zip(headings, (self.applies_when, self.guidance, self.exceptions), strict=True)
        return "\n".join([instructions, "", *(f"{heading}: {text}" for heading, text in parts if text.strip())])


async def write_proposal(
    models: Models,
    writer: str,
    content: Content,
    given: CaseInput,
    expected: Expected,
    contact: Mapping[str, str | None],
) -> Proposal:
    material = {
        "agent": describe_agent(content, [given.node_id or ""]),
        "history": [describe_message(said) for said in given.history or [Said("contact", given.question)]],
        "reply": given.original and describe_reply(Conduct(content, given.original.bubbles)),
        "feedback": expected.describe(),
    }
    mask = Mask(contact)
    typed = [said.text for said in given.history if said.role == "contact"]
    typed += [given.question, *given.scenario.get("facts", [])] if given.scenario else []
    personal = mask.found_in([*filter(None, contact.values()), *typed]) - mask.found_in([content.instructions])

    def is_usable(proposal: Proposal) -> bool:
        text = proposal.added_to("", content.language)
        return bool(proposal.guidance.strip()) and not LABEL.search(text) and not personal & mask.found_in([text])

    system = prompt("proposal", content.language)
    return await ask(models, writer, system, without_empty(material), Proposal, accept=is_usable)
