<?xml version="1.0"?>
<!-- A desk arm whose rods keep its hand level, with a roll and two sliding fingers. Its dimensions are made up. -->
<robot name="desk" xmlns:xacro="http://ros.org/wiki/xacro">
  <xacro:property name="upper" value="0.14"/>
  <xacro:property name="fore" value="0.15"/>
  <xacro:macro name="bar" params="name size at">
    <link name="${name}"><visual><origin xyz="${at}"/><geometry><box size="${size}"/></geometry></visual></link>
  </xacro:macro>
  <xacro:macro name="hinge" params="name parent child at axis lower upper">
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/><child link="${child}"/><origin xyz="${at}"/><axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="1" velocity="1"/>
    </joint>
  </xacro:macro>

  <link name="foot"><visual><geometry><mesh filename="package://arms/foot.obj" scale="0.001 0.001 0.001"/></geometry></visual></link>
  <link name="turret"><visual><geometry><mesh filename="turret.dae"/></geometry></visual></link>
  <xacro:bar name="upper_arm" size="0.02 0.02 ${upper}" at="0 0 ${upper / 2}"/>
  <link name="pivot"/>
  <xacro:bar name="forearm" size="${fore} 0.02 0.02" at="${fore / 2} 0 0"/>
  <xacro:bar name="holder" size="0.04 0.02 0.02" at="0.02 0 0"/>
  <xacro:bar name="palm" size="0.02 0.06 0.03" at="0 0 -0.025"/>
  <xacro:bar name="left" size="0.012 0.004 0.05" at="0 0.002 -0.065"/>
  <xacro:bar name="right" size="0.012 0.004 0.05" at="0 -0.002 -0.065"/>

  <xacro:hinge name="turn" parent="foot" child="turret" at="0 0 0.06" axis="0 0 1" lower="-2" upper="2"/>
  <xacro:hinge name="lean" parent="turret" child="upper_arm" at="0 0 0.05" axis="0 1 0" lower="-0.4" upper="1.5"/>
  <joint name="undo_lean" type="continuous">
    <parent link="upper_arm"/><child link="pivot"/><origin xyz="0 0 ${upper}"/><axis xyz="0 1 0"/>
    <mimic joint="lean" multiplier="-1"/>
  </joint>
  <xacro:hinge name="dip" parent="pivot" child="forearm" at="0 0 0" axis="0 1 0" lower="-0.3" upper="1.4"/>
  <joint name="undo_dip" type="continuous">
    <parent link="forearm"/><child link="holder"/><origin xyz="${fore} 0 0"/><axis xyz="0 1 0"/>
    <mimic joint="dip" multiplier="-1"/>
  </joint>
  <xacro:hinge name="twist" parent="holder" child="palm" at="0.03 0 0" axis="0 0 1" lower="-2" upper="2"/>
  <joint name="a" type="prismatic">
    <parent link="palm"/><child link="left"/><axis xyz="0 1 0"/><limit lower="0" upper="0.025" effort="1" velocity="1"/>
  </joint>
  <joint name="b" type="prismatic">
    <parent link="palm"/><child link="right"/><axis xyz="0 1 0"/><mimic joint="a" multiplier="-1"/>
  </joint>
</robot>
