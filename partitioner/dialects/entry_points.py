"""The attributes with which TensorFlow marks a function that is called from outside."""

from partitioner.ir import Function, Operation

ENTRY = "tf.entry_function"
VARIABLE_NAME = "tf._variable_name"
"""On an argument that is a handle: the user's name for its variable."""
ENTRY_MARKS = (ENTRY, "tf_saved_model.exported_names")


def is_marked_entry(function: Operation) -> bool:
    return any(mark in function.attrs for mark in ENTRY_MARKS)


def is_visible(function: Function) -> bool:
    """Whether something outside the module may call the function."""
    return function.is_public or is_marked_entry(function)


def entry_names(function: Function, key: str) -> list[str]:
    """The nodes that an entry lists as its `inputs`, `outputs` or `control_outputs`."""
    text = function.attrs.dictionary(ENTRY).string(key)
    return [each.strip() for each in text.split(",")] if text else []


def has_known_fetches(function: Function) -> bool:
    """TensorFlow imports a GraphDef whose fetches were not given as a `main` without the mark."""
    return function.name != "main" or ENTRY in function.attrs
