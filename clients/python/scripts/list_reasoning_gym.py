"""Writes the list of reasoning-gym's families, which lets a server start without importing the library."""

import json

from zerogym.authoring.host.served_family import ServedFamily
from zerogym.authoring.variables import REASONING_GYM
from zerogym.reasoning_gym.families import FAMILIES

listed = [ServedFamily(family).describe() for family in FAMILIES]
REASONING_GYM.write_text(json.dumps(listed, indent=2) + "\n")
