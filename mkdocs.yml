# scripts/docs.sh gathers the pages in build/manual, and then builds the site.
site_name: ponnuki
site_description: The rules of Go for Python, at native speed
docs_dir: build/manual
use_directory_urls: false
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette: { primary: brown, accent: deep orange }
extra_css: [docs/site.css]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            allow_inspection: false
            extensions: [scripts/docs_extension.py]
            docstring_style: null
            filters: public
            group_by_category: false
            heading_level: 1
            inherited_members: true
            line_length: 90
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_overloads: false
            show_signature_annotations: true
            show_root_heading: true
            show_source: false
nav:
  - Home: README.md
  - docs/gallery.md
  - Guides:
      - docs/guides/step.md
      - docs/guides/port.md
      - docs/guides/jax.md
      - docs/guides/two-players.md
      - docs/guides/collection.md
      - docs/guides/review.md
      - docs/guides/tsumego.md
      - docs/guides/network.md
      - docs/guides/cluster.md
  - Manual:
      - docs/api.md
      - docs/rules.md
      - docs/life.md
      - docs/records.md
      - docs/training.md
      - docs/search.md
      - docs/self-play.md
      - docs/datasets.md
      - docs/gtp.md
      - docs/cli.md
      - docs/embedding.md
  - Every call:
      - ponnuki: reference/ponnuki.md
      - symmetry: reference/ponnuki.symmetry.md
      - sgf: reference/ponnuki.sgf.md
      - search: reference/ponnuki.search.md
      - dataset: reference/ponnuki.dataset.md
      - gtp: reference/ponnuki.gtp.md
      - envs: reference/ponnuki.envs.md
      - numba: reference/ponnuki.numba.md
  - Details:
      - docs/record-files.md
      - docs/katago.md
      - docs/formats.md
      - docs/performance.md
      - docs/architecture.md
      - CONTRIBUTING.md
      - CHANGELOG.md
