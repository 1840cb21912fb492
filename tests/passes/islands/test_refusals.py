from tests.support import refusal


def test_a_declaration_is_not_sent_to_a_pass_that_would_leave_it_as_it_is():
    diagnostic = refusal("func.func private @f()", "tf-executor-update-control-dependencies")
    assert diagnostic.code == "not-one-graph"
    assert "Give it a body" in diagnostic.fix
