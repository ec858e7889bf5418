"""Invents the tutorial's reading times and N400 amplitudes from words.tsv. Nobody was measured."""

import csv
import random
from pathlib import Path

draw = random.Random(1)
with Path("words.tsv").open(encoding="utf-8") as file:
    words = list(csv.DictReader(file, delimiter="\t"))

with Path("responses.csv").open("w", encoding="utf-8", newline="") as file:
    table = csv.writer(file)
    table.writerow(["participant", "story", "position", "word", "RT", "N400"])
    for participant in range(1, 21):
        pace = draw.gauss(280, 30)
        for word in words:
            bits = float(word["surprisal"])
            time = pace + 4 * len(word["token"]) + 3 * bits + draw.gauss(0, 50)
            amplitude = 1 - 0.2 * bits + draw.gauss(0, 5)
            place = [participant, word["story"], word["position"], word["token"]]
            table.writerow([*place, round(time), round(amplitude, 2)])
