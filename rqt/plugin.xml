<library path=".">
  <class name="Gamma" type="gamma_rqt.plugin.GammaPlugin" base_class_type="rqt_gui_py::Plugin">
    <description>Watch and operate a gamma graph.</description>
    <qtgui>
      <group>
        <label>Robot Tools</label>
        <icon type="theme">folder</icon>
      </group>
      <label>gamma</label>
      <icon type="theme">camera-video</icon>
      <statustip>The plan, the bank and the verdicts of a gamma graph, and its operator's controls.</statustip>
    </qtgui>
  </class>
</library>
