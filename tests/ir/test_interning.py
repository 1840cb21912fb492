from partitioner.ir.interning import WeakTable


class Thing:
    pass


def test_a_table_forgets_the_key_with_its_value():
    table, thing = WeakTable(), Thing()
    table.put("key", thing)
    assert table.get("key") is thing
    del thing
    assert table.get("key") is None
    assert len(table) == 0


def test_the_death_of_a_replaced_value_leaves_the_new_one():
    table, old, new = WeakTable(), Thing(), Thing()
    table.put("key", old)
    table.put("key", new)
    del old
    assert table.get("key") is new
