"""The release, for the package's metadata and for saves. A frozen game has no metadata to ask."""

VERSION = "1.1.0"
