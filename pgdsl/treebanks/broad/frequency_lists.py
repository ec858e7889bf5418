"""The frequency list whose words join those of the corpus."""

from collections.abc import Mapping

from pgdsl.errors import InputError
from pgdsl.io.extras import import_extra

NO_LIST = "none"


def read_frequency_list(language: str) -> Mapping[str, float]:
    """Return the words of wordfreq's list for the code of a *language*; no words for `NO_LIST`."""
    if language == NO_LIST:
        return {}
    alternative = f"give --frequencies {NO_LIST}"
    wordfreq = import_extra("wordfreq", "frequencies", "the frequency list", alternative)
    if language not in wordfreq.available_languages():
        hint = f"its languages are {', '.join(sorted(wordfreq.available_languages()))}."
        raise InputError(f"wordfreq has no list for {language}", hint)
    frequencies: Mapping[str, float] = wordfreq.get_frequency_dict(language)
    return frequencies
