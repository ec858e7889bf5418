"""From a parsed sentence back to the frames that the grammar was written in."""
