import pytest
from django.core.exceptions import ImproperlyConfigured

from raiz.llm.calls import Usage
from raiz.llm.lineup import Lineup
from raiz.llm.prices import Price, cost_of, price_of
from raiz.llm.provider import DEFAULT_ALIASES, Provider
from raiz.server.environment import price_overrides

OPENAI = Lineup.of(Provider(api_key="key"))


def test_a_listed_model_has_its_published_price():
    assert price_of(OPENAI, "gpt-4o-mini", {}) == Price(input=0.15, output=0.6, cached=0.075)


def test_every_default_model_has_a_price():
    assert all(price_of(OPENAI, model, {}) for model in DEFAULT_ALIASES.values())


@pytest.mark.parametrize("url", ["http://127.0.0.1:8080/v1", "https://models.example.com/v1"])
def test_a_known_name_on_another_server_has_no_price(url):
    assert price_of(Lineup.of(Provider(base_url=url)), "gpt-4o-mini", {}) is None


def test_the_operators_price_wins_and_the_trial_model_is_free():
    overrides = price_overrides(["gpt-4o-mini=1/2", " org/own:8b = 0.5/2/0.1"])
    assert price_of(OPENAI, "gpt-4o-mini", overrides) == Price(1, 2, 1)
    assert price_of(OPENAI, "org/own:8b", overrides) == Price(0.5, 2, 0.1)
    assert price_of(Lineup.of(Provider(is_trial=True)), "small", {}) == Price(0, 0, 0)


@pytest.mark.parametrize("entry", ["own", "own=1", "own=1/2/3/4/5", "own=a/b", "own=-1/2", "own=nan/1", "=1/2"])
def test_a_malformed_price_says_how_to_write_it(entry):
    with pytest.raises(ImproperlyConfigured, match="MODEL=INPUT/OUTPUT"):
        price_overrides([entry])


def test_cached_tokens_cost_less_and_one_unknown_price_leaves_no_total():
    used = {"a": Usage(1, input_tokens=1_000_000, cached_tokens=400_000, output_tokens=100_000)}
    assert cost_of(used, {"a": Price(2, 10, 0.5)}) == pytest.approx(1.2 + 0.2 + 1)
    assert cost_of(used, {"a": Price(2, 10, 0.5), "b": None}) is None


def test_writing_to_the_cache_costs_what_the_provider_charges_for_it():
    lineup = Lineup.of(Provider(api_key="key"), Provider("claude", "anthropic", api_key="key"))
    assert price_of(lineup, "claude::claude-sonnet-4-5", {}) == Price(3, 15, 0.3, cache_write=3.75)
    assert (terra := price_of(lineup, "gpt-6.1-terra", {})).cache_write == pytest.approx(1.25 * terra.input)
    used = Usage(1, input_tokens=1_000_000, cached_tokens=500_000, cache_write_tokens=400_000)
    assert Price.parse("2/10/0.2/2.5").of(used) == pytest.approx(0.2 + 0.1 + 1)
    assert Price.parse("2/10/0.2").of(used) == pytest.approx(1 + 0.1)
