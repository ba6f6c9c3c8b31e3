name: napari-ceph
display_name: Cephalometry
categories: [Annotation, IO, Measurement]
contributions:
  commands:
    - id: napari-ceph.read
      title: Open a cephalogram or its landmarks
      python_name: napari_ceph.plugin.reader:get_reader
    - id: napari-ceph.write
      title: Save a tracing
      python_name: napari_ceph.plugin.writer:write_points
    - id: napari-ceph.write_csv
      title: Save as Landmark table
      python_name: napari_ceph.plugin.writer:write_csv
    - id: napari-ceph.write_wide_csv
      title: Save as Wide table
      python_name: napari_ceph.plugin.writer:write_wide_csv
    - id: napari-ceph.write_napari_csv
      title: Save as napari Points
      python_name: napari_ceph.plugin.writer:write_napari_csv
    - id: napari-ceph.write_isbi
      title: Save as ISBI 2015
      python_name: napari_ceph.plugin.writer:write_isbi
    - id: napari-ceph.write_labelme
      title: Save as LabelMe
      python_name: napari_ceph.plugin.writer:write_labelme
    - id: napari-ceph.write_aariz
      title: Save as Aariz
      python_name: napari_ceph.plugin.writer:write_aariz
    - id: napari-ceph.write_coco
      title: Save as COCO keypoints
      python_name: napari_ceph.plugin.writer:write_coco
    - id: napari-ceph.write_tps
      title: Save as TPS
      python_name: napari_ceph.plugin.writer:write_tps
    - id: napari-ceph.write_slicer
      title: Save as 3D Slicer markups
      python_name: napari_ceph.plugin.writer:write_slicer
    - id: napari-ceph.write_fcsv
      title: Save as 3D Slicer fiducials
      python_name: napari_ceph.plugin.writer:write_fcsv
    - id: napari-ceph.sample
      title: Open the sample cephalogram
      python_name: napari_ceph.plugin.reader:read_sample
    - id: napari-ceph.detect
      title: Detect landmarks
      python_name: napari_ceph.plugin.widgets.detect:DetectWidget
    - id: napari-ceph.calibrate
      title: Calibrate ruler
      python_name: napari_ceph.plugin.widgets.calibrate:CalibrateWidget
    - id: napari-ceph.review
      title: Label and review
      python_name: napari_ceph.plugin.widgets.review.widget:ReviewWidget
    - id: napari-ceph.train
      title: Train model
      python_name: napari_ceph.plugin.widgets.train.widget:TrainWidget
    - id: napari-ceph.analyse
      title: Analyse
      python_name: napari_ceph.plugin.widgets.analyse.widget:AnalyseWidget
    - id: napari-ceph.import_table
      title: Import coordinate table
      python_name: napari_ceph.plugin.widgets.import_table:ImportTableWidget
  readers:
    - command: napari-ceph.read
      accepts_directories: false
      filename_patterns:
        [
          "*.jpg", "*.jpeg", "*.jpe", "*.jfif", "*.png", "*.bmp", "*.tif", "*.tiff",
          "*.dcm", "*.dicom", "*.dic", "*.ima",
          "*.json", "*.txt", "*.csv", "*.tsv", "*.tps", "*.fcsv",
          # DICOM without an extension, or named by a dotted number. A plain "*" would
          # make napari ask which reader to use for every file of every kind.
          "[!.]", "[!.][!.]", "[!.][!.][!.]", "[!.][!.][!.][!.]", "*[!.][!.][!.][!.][!.]",
          "*.[0-9]", "*.[0-9][0-9]", "*.[0-9][0-9][0-9]", "*.[0-9][0-9][0-9][0-9]",
        ]
  writers:
    - command: napari-ceph.write
      display_name: Cephalometric tracing
      layer_types: [points]
      filename_extensions: [.ceph.json]
    - command: napari-ceph.write_csv
      display_name: Landmark table
      layer_types: [points]
      filename_extensions: [.csv, .ceph.csv]
    - command: napari-ceph.write_wide_csv
      display_name: Wide table
      layer_types: [points]
      filename_extensions: [.csv, .wide.csv]
    - command: napari-ceph.write_napari_csv
      display_name: napari Points
      layer_types: [points]
      filename_extensions: [.csv, .points.csv]
    - command: napari-ceph.write_isbi
      display_name: ISBI 2015
      layer_types: [points]
      filename_extensions: [.txt]
    - command: napari-ceph.write_labelme
      display_name: LabelMe
      layer_types: [points]
      filename_extensions: [.json, .labelme.json]
    - command: napari-ceph.write_aariz
      display_name: Aariz
      layer_types: [points]
      filename_extensions: [.json, .aariz.json]
    - command: napari-ceph.write_coco
      display_name: COCO keypoints
      layer_types: [points]
      filename_extensions: [.json, .coco.json]
    - command: napari-ceph.write_tps
      display_name: TPS
      layer_types: [points]
      filename_extensions: [.tps]
    - command: napari-ceph.write_slicer
      display_name: 3D Slicer markups
      layer_types: [points]
      filename_extensions: [.mrk.json]
    - command: napari-ceph.write_fcsv
      display_name: 3D Slicer fiducials
      layer_types: [points]
      filename_extensions: [.fcsv]
  sample_data:
    - command: napari-ceph.sample
      key: average
      display_name: Average cephalogram (synthetic, shows no person)
  widgets:
    - command: napari-ceph.detect
      display_name: Detect landmarks
      tabify: true
    - command: napari-ceph.calibrate
      display_name: Calibrate ruler
      tabify: true
    - command: napari-ceph.review
      display_name: Label and review
      tabify: true
    - command: napari-ceph.train
      display_name: Train model
      tabify: true
    - command: napari-ceph.analyse
      display_name: Analyse
      tabify: true
    - command: napari-ceph.import_table
      display_name: Import coordinate table
      tabify: true
  menus:
    napari/file/io_utilities:
      - command: napari-ceph.import_table
    napari/layers/measure:
      - command: napari-ceph.calibrate
      - command: napari-ceph.analyse
    napari/layers/annotate:
      - command: napari-ceph.detect
      - command: napari-ceph.review
      - command: napari-ceph.train
