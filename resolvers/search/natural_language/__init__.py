"""Questions in English, such as "recipes I saved near here last March", read by rules and with no LLM."""
