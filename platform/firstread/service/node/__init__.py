"""The DICOM node: it receives images, reads each study once it is whole, and sends the results on. No Ray."""
