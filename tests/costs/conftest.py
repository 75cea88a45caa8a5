import pytest

from raiz.llm.prices import Price


@pytest.fixture
def priced(settings, model):
    """A scripted call is 100 tokens in and 10 out: a cent from the agent or the customer, and two from the judge."""
    settings.RAIZ_PRICES = {"agent": Price(50, 500, 5), "customer": Price(50, 500, 5), "judge": Price(100, 1000, 10)}
