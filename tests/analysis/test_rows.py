"""A tenant's own rows are the same in all of its requests. Other rows are not."""

import pytest

from tests.support.programs import sending

TABLES = """
from fastapi import FastAPI
from sqlalchemy import Column, orm, select
import store

app = FastAPI()

class Base(orm.DeclarativeBase): ...
class Bot(Base):
    title = Column()
class Clinic(Base):
    title = Column()
class Service(Base):
    title = Column()
class Faq(Base):
    title = Column()
class ClinicOrder(Base):
    title = Column()
class UserSettings(Base):
    title = Column()
"""


def reading(query):
    inside = f'rows = {query}\nfound = ", ".join(row.title for row in rows)'
    parameters = "request, session, clinic_id, bot_id"
    source = sending(r'f"{RULES}\nKnown: {found}"', TABLES, inside, parameters=parameters)
    return source.replace("def answer", '@app.post("/")\ndef answer')


@pytest.mark.parametrize(
    "query",
    [
        "[session.get(Bot, request.key)]",
        "session.query(Clinic).filter(Clinic.phone == request.to).all()",
        "Clinic.query.filter_by(id=clinic_id).all()",
        "session.query(Faq).filter_by(clinic_id=clinic_id).order_by(Faq.id.desc()).all()",
        "session.execute(select(Service).where(Service.clinic_id == clinic_id)).scalars().all()",
    ],
)
def test_a_tenants_rows_are_static(saved, query):
    site = saved(reading(query)).site()
    assert (site.status, bool(site.assumed)) == ("ok", True)


@pytest.mark.parametrize(
    "query",
    [
        "session.query(ClinicOrder).filter_by(clinic_id=clinic_id).all()",
        "session.query(UserSettings).filter_by(clinic_id=clinic_id).all()",
        "session.query(Faq).filter(Faq.title.contains(request.words)).all()",
        "session.scalars(select(Service).where(Service.title == request.words)).all()",
        "[session.get(Service, request.key)]",
    ],
)
def test_other_rows_and_searches_change(saved, query):
    assert saved(reading(query)).site().status == "fixable"


def test_a_bot_that_is_fetched_by_its_id_is_part_of_the_set_up(saved):
    source = reading("[]\nbot = store.load(bot_id)").replace("{found}", "{bot.title}")
    assert saved(source).left_alone() == ["ok"]


def test_a_part_of_the_settings_stays_static_under_a_users_name(saved):
    inside = 'user_words = config["greeting"]'
    app = saved(sending(r'f"{RULES}\n{user_words}"', inside=inside, parameters="config"))
    assert app.left_alone() == ["ok"]
