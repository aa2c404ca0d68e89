# Written by recipes/environment_files.py.
channels:
  - https://packages.qiime2.org/qiime2/2025.4/tiny/released
  - conda-forge
  - bioconda
dependencies:
  - qiime2-tiny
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
