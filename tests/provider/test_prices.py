import pytest

from codemod.errors import UserError
from codemod.provider.prices import Price, Rates, price_of

TERRA = Rates(input=2, read=0.2, write=2.5, output=12)


def test_reads_and_writes_are_part_of_the_input():
    price = Price(TERRA, "test")
    assert price.cost(1_000_000, 500_000, 400_000) == pytest.approx(0.1 + 1 + 0.2)
    assert price.cost(1_000_000, 0, 1_000_000, long_lived=True) == pytest.approx(5)


def test_a_listed_model_has_a_premium_on_writes_and_on_long_input():
    price = price_of("azure/gpt-5.6-terra")
    assert price.rates.write == pytest.approx(1.25 * price.rates.input)
    assert price.cost(300_000) == pytest.approx(2 * 3 * price.cost(100_000))


def test_earlier_models_write_for_free():
    price = price_of("gpt-4o")
    assert price.cost(2000, 0, 2000) == price.cost(2000)


def test_a_deployment_has_no_price_until_it_is_given_one():
    assert price_of("shop") is None
    assert price_of("shop", ["Shop=gpt-4o"]).rates == price_of("gpt-4o").rates
    assert price_of("shop", ["shop=1,1,1,1", "shop = 2, 0.2, 2.5, 12"]).rates == TERRA


@pytest.mark.parametrize("text", ["", "gpt-4o", "a=", "a=1,2", "a=1,1,1,-1", "a=nan,1,1,1", "a=b"])
def test_a_bad_override_is_refused(text):
    with pytest.raises(UserError, match="INPUT,READ,WRITE,OUTPUT"):
        price_of("gpt-4o", [text])
