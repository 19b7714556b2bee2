<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tearline">
    <comment>Tearline inspection</comment>
    <sub-class-of type="application/json"/>
    <icon name="tearline"/>
    <glob pattern="*.tearline"/>
  </mime-type>
</mime-info>
