"""Internal. One module or folder per device. Everything here runs in the capture process, with numpy alone."""
