import pytest

from tests.support.checking import program, prompting

MIXED = 'RULES + "\\nQuestion: " + question'


@pytest.mark.parametrize("role", ["system", "developer", "user"])
def test_static_text_then_a_question(project, role):
    assert project.save(prompting(MIXED, role=role)).codes() == ["PC101"]


def test_says_what_changes_and_what_to_do(project):
    found = project.save(prompting(MIXED)).only("PC101")
    assert "`question`" in found["message"]
    assert "codemod migrate" in found["advice"]


def test_a_prompt_that_only_a_person_can_fix(project):
    source = program(f"""
        from agents import Agent

        def agent(question):
            return Agent(name="shop", instructions={MIXED})
    """)
    assert project.save(source).codes() == ["PC101"]


def test_work_by_hand_on_text_of_unknown_size_is_a_warning(project):
    source = program("""
        from agents import Agent

        def agent(question):
            return Agent(name="shop", instructions=os.environ["SYSTEM_PROMPT"] + question)
    """)
    assert project.save(source).codes() == ["PC101?"]


def test_a_new_prompt_in_a_migrated_project(project):
    project.save(prompting(MIXED)).migrate()
    assert project.codes() == []
    project.save({"other.py": prompting('"Be brief.\\n" + ' + MIXED)})
    assert project.only("PC101")["path"] == "other.py"


@pytest.mark.parametrize(
    "content", ["RULES", '"Be brief. " + question', 'RULES + os.environ["SHOP"]']
)
def test_nothing_where_it_is_static_or_short(project, content):
    assert project.save(prompting(content)).codes() == []


def test_nothing_where_source_does_not_show_the_prompt(project):
    project.save(prompting("store.render(key)", "store, key"))
    assert [site["status"] for site in project.report()["sites"]] == ["needs-marker"]
    assert project.codes() == []


def test_nothing_for_another_vendor(project):
    source = prompting(MIXED).replace(
        "OpenAI()", 'OpenAI(base_url="https://api.groq.com/openai/v1")'
    )
    assert project.save(source).codes() == []
