import pytest

from raiz.common.ids import new_id, new_ids


@pytest.mark.parametrize("count", [0, 1, 16, 300])
def test_a_series_of_ids_is_in_order_and_shares_none_with_the_next(count):
    series = [new_ids("msg", count) for _ in range(50)]
    ids = {key for keys in series for key in keys}
    assert len(ids) == 50 * count
    assert all(keys == sorted(keys) for keys in series)
    assert {len(key) for key in ids} <= {len(new_id("msg"))}
