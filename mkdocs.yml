site_name: waymind
site_description: Game characters that see, plan and move on one grid model of the level.
use_directory_urls: false  # so that the built pages can be read from the disk
strict: true
watch: [README.md, examples, src]
hooks: [tools/manual_pages.py]

theme:
  name: material
  font: false  # or readers' browsers would fetch one
  features: [content.code.copy, navigation.footer, navigation.sections, toc.follow]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - autorefs:
      link_titles: false
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [tools/manual_reference.py]
            docstring_options: {returns_multiple_items: false}
            docstring_section_style: list
            filters: public
            inherited_members: true
            line_length: 80
            members_order: alphabetical
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_overloads: false
            show_root_heading: true
            show_root_members_full_path: false
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

nav:
  - Home: index.md
  - Start:
      - Tutorial: tutorial.md
      - Recipes: recipes.md
      - Sprites: sprites.md
      - Examples: examples/index.md
  - Levels:
      - The level: level.md
      - Level files: level-files.md
      - Tiled: tiled.md
      - LDtk: ldtk.md
      - Areas, doors and keys: areas.md
  - Moving:
      - Paths: paths.md
      - Traversals: traversals.md
      - Agents: agents.md
      - Orders: orders.md
      - Formations: formations.md
      - Steering: steering.md
      - Crowds: crowds.md
  - Seeing and deciding:
      - Sight: sight.md
      - Senses: senses.md
      - Light: light.md
      - Tactics: tactics.md
      - Brains: brains.md
      - Searching: searching.md
      - Behaviour trees: trees.md
  - Making a game:
      - Saved games: saves.md
      - Drawing: drawing.md
      - The command line: command-line.md
      - Shipping a game: shipping.md
      - Limits and errors: limits.md
      - Performance: performance.md
  - Simulation and learning:
      - Arrays: arrays.md
      - Experiments: experiments.md
      - Learning: learning.md
  - API reference:
      - Overview: reference/index.md
      - Levels: reference/levels.md
      - Worlds and agents: reference/agents.md
      - Paths: reference/paths.md
      - Sight and tactics: reference/sight.md
      - Vectors, errors and compiling: reference/basics.md
      - waymind.events: reference/events.md
      - waymind.steering: reference/steering.md
      - waymind.brains: reference/brains.md
      - waymind.brains.tree: reference/tree.md
      - waymind.draw: reference/draw.md
      - waymind.envs: reference/envs.md
  - Working on waymind:
      - Architecture: architecture.md
      - Glossary: glossary.md
      - The save format: save-format.md

not_in_nav: /examples/*.md
