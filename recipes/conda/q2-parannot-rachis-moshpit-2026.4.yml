# QIIME 2 2026.4's moshpit distribution, with this checkout. Never solved or tried: see docs/install.md.
channels:
  - https://packages.qiime2.org/qiime2/2026.4/moshpit/released
  - conda-forge
  - bioconda
dependencies:
  - rachis-moshpit
  - blast >=2.12
  - bowtie2
  - diamond >=2.1
  - minimap2 >=2.24
  - mmseqs2
  - c-compiler
  - pyarrow >=16
  - pip
  - pip:
      - ../..
