"""Replays a linearizer's trace from its JSON records alone, refusing any step that is illegal."""

from collections import defaultdict


def replay(records, slots_of):
    """Return the sentence that the filled slots spell. *slots_of* gives a first state's topology.

    The order of the words comes from the placings and releases; ``say`` only spells them.
    """
    arrived, placed, spelling = set(), {}, {}
    cursors, topologies, filled = {}, {}, defaultdict(list)
    for record in records:
        action, frame, slot, names = (
            record[k] for k in ("action", "frame", "slot", "constituents")
        )
        if action == "arrive":
            assert not arrived & set(names), "nothing arrives twice"
            arrived.update(names)
        elif action == "enter":
            topology = topologies.setdefault(frame, slots_of(slot))
            assert frame not in cursors or topology.index(cursors[frame]) < topology.index(slot)
            cursors[frame] = slot
        elif action == "say":
            spelling |= dict.fromkeys(names[1:], "") | {names[0]: record["text"]}
        else:
            assert cursors[frame] == slot, "only the slot under the cursor is worked on"
            if action == "wait":
                assert names and not arrived & set(names), "no cursor waits for what is there"
            elif action in ("place", "promote"):
                assert names[0] in arrived and names[0] not in placed
                assert (names[0].rpartition(".")[0] == frame) == (action == "place")
                placed[names[0]] = frame, slot
            elif action == "release":
                assert placed[names[0]] == (frame, slot)
                filled[frame, slot].append(names[0])
    assert arrived == set(placed), "all that arrives finds a slot"

    def read_out(address):
        if address in spelling:
            return [spelling[address]]
        fillers = (each for slot in topologies[address] for each in filled[address, slot])
        return [word for each in fillers for word in read_out(each)]

    return " ".join(filter(None, read_out("")))
