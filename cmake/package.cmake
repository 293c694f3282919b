# What an installation has besides the programs. It keeps the checkout's layout, so that the pages' links work.
set(documents share/doc/hotasm)
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents} PATTERN target EXCLUDE PATTERN *.hotasm* EXCLUDE)
