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
    - id: napari-ceph.sample
      title: Open the sample cephalogram
      python_name: napari_ceph.plugin.reader:read_sample
    - id: napari-ceph.detect
      title: Detect landmarks
      python_name: napari_ceph.plugin.widgets.detect:DetectWidget
    - id: napari-ceph.calibrate
      title: Calibrate ruler
      python_name: napari_ceph.plugin.widgets.calibrate:CalibrateWidget
  readers:
    - command: napari-ceph.read
      accepts_directories: false
      filename_patterns:
        ["*.jpg", "*.jpeg", "*.png", "*.bmp", "*.tif", "*.tiff", "*.dcm", "*.dicom", "*.json", "*.txt"]
  writers:
    - command: napari-ceph.write
      display_name: Cephalometric tracing
      layer_types: [points]
      filename_extensions: [.ceph.json]
  sample_data:
    - command: napari-ceph.sample
      key: average
      display_name: Average cephalogram (synthetic, shows no person)
  widgets:
    - command: napari-ceph.detect
      display_name: Detect landmarks
    - command: napari-ceph.calibrate
      display_name: Calibrate ruler
  menus:
    napari/layers/measure:
      - command: napari-ceph.calibrate
    napari/layers/annotate:
      - command: napari-ceph.detect
