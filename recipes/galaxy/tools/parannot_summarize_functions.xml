<!-- Written by recipes/galaxy/generate.py. -->
<tool id="parannot_summarize_functions" name="parannot summarize-functions" version="0.2.0+galaxy0" profile="23.0">
  <description>Compare samples by their KOs, pathways or modules</description>
  <requirements>
    <requirement type="package" version="0.2.0">q2-parannot</requirement>
  </requirements>
  <command detect_errors="exit_code">
#from shlex import quote
qiime parannot summarize-functions
--i-table ${quote(str($table))}
#if $definitions
--i-definitions ${quote(str($definitions))}
#end if
#if $metadata
--m-metadata-file ${quote(str($metadata))}
#end if
--output-dir out --verbose
</command>
  <inputs>
    <param name="table" type="data" label="table" help="KOs, pathways or modules. For KOs, ko_abundance allows for gene length. An artifact of type FeatureTable[Frequency] or FeatureTable[RelativeFrequency]." format="qza" optional="false" />
    <param name="definitions" type="data" label="definitions" help="KEGG's modules and pathways, for names and for broader levels to choose. An artifact of type KeggDefinitions." format="qza" optional="true">
      <validator type="dataset_metadata_equal" metadata_name="semantic_type" value="KeggDefinitions" />
    </param>
    <param name="metadata" type="data" label="metadata" help="A row for each sample, with columns to group, order and label the samples by." format="tabular,qiime2.tabular" optional="true" />
  </inputs>
  <outputs>
    <data name="visualization" format="qzv" label="${tool.name} on ${on_string}: visualization" from_work_dir="out/visualization.qzv" />
  </outputs>
  <tests>
    <test expect_num_outputs="1">
      <param name="table" value="parannot_summarize_functions.table.qza" ftype="qza" />
      <param name="definitions" value="parannot_summarize_functions.definitions.qza" ftype="qza" />
      <param name="metadata" value="parannot_summarize_functions.metadata.tsv" ftype="tabular" />
      <output name="visualization" ftype="qzv">
        <assert_contents>
          <has_archive_member path="[^/]+/metadata\.yaml">
            <has_text text="type: Visualization" />
          </has_archive_member>
        </assert_contents>
      </output>
    </test>
  </tests>
  <help>Show a KO, pathway or module table's composition and a PCoA of its Bray-Curtis distances. With metadata, test each categorical column by PERMANOVA, and rank the features that differ between its groups by Kruskal-Wallis tests. Each sample is first scaled to sum to 1.</help>
  <citations>
    <citation type="doi">10.1111/j.1442-9993.2001.01070.pp.x</citation>
    <citation type="doi">10.1038/s41587-019-0209-9</citation>
  </citations>
</tool>
