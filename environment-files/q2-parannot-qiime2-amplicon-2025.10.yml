# Written by recipes/environment_files.py.
channels:
  - https://packages.qiime2.org/qiime2/2025.10/amplicon/released
  - conda-forge
  - bioconda
dependencies:
  - qiime2-amplicon
  - blast >=2.12
  - bowtie2
  - diamond >=2.1
  - minimap2 >=2.24
  - mmseqs2
  - samtools
  - c-compiler
  - git
  - pip
  - pip:
      - ..
