"""Shows results as terminal text, Markdown, HTML, JSON and SARIF."""
