import pytest

from tests.support.checking import sending


def keyed(arguments):
    return "import hashlib, random, uuid\n" + sending(
        arguments, "", "question, user, session_id, request"
    )


@pytest.mark.parametrize(
    "key",
    [
        "str(uuid.uuid4())",
        'f"chat-{datetime.now()}"',
        "session_id",
        "user.email",
        '"chat-%s" % user.id',
        "hashlib.sha256(user.id.encode()).hexdigest()",
    ],
)
def test_a_key_for_each_request_or_user(project, key):
    assert project.save(keyed(f"prompt_cache_key={key}")).codes() == ["PC109"]


def test_says_when_the_key_is_about_a_user(project):
    found = project.save(keyed('extra_body={"prompt_cache_key": user.email}')).only("PC109")
    assert "user data" in found["message"]


@pytest.mark.parametrize(
    "key",
    [
        '"support-v3"',
        "hashlib.sha256(RULES.encode()).hexdigest()",
        "request.cache_key",
        'f"support-{user.id % 8}"',
        'f"support-{random.randrange(8)}"',
        "None",
        'f"lesson-{request.lesson_id}"',
    ],
)
def test_nothing_for_a_key_that_requests_share(project, key):
    assert project.save(keyed(f"prompt_cache_key={key}")).codes() == []


def test_nothing_for_a_digest_of_the_start_of_the_prompt(project):
    key = "prompt_cache_key=hashlib.md5(prompt[:500].encode()).hexdigest()"
    source = sending(key, "import hashlib\nprompt = RULES + str(datetime.now())")
    assert project.save(source).codes() == []
