"""Markdown notes, alone or in the folders of Obsidian, Logseq, Dendron and Notion."""
