"""The `prune` job, which stands for all jobs in the tests of schedules."""

from tests.support.commands import trigger


def miss_ticks(stack):
    """Give the job something to delete, and put its time three days back."""
    stack.sql("""
        INSERT INTO identity_message VALUES (gen_random_uuid(), now() - interval '8 days');
        UPDATE job SET due_at = now() - interval '3 days' WHERE name = 'prune'
    """)


def assert_success(stack):
    done = "SELECT 1 FROM job WHERE name = 'prune' AND succeeded AND due_at > finished_at"
    stack.until(lambda: stack.sql(done))
    assert not stack.sql("SELECT 1 FROM identity_message")


def midway(stack, action):
    return trigger(stack, "DELETE ON identity_message", "true", action)
