"""Export and import of a campaign as one file. docs/campaign-files.md describes the format."""
