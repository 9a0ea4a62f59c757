<?xml version="1.0"?>
<!--
  The SO-101 follower arm. The names, the joints' places and limits, and the masses are the maker's figures, from
  TheRobotStudio/SO-ARM100. The shapes are ours: boxes and discs of about the size of the printed parts and the servos.
  Each inertia is that of a ball of the link's mass, 6 cm across.
-->
<robot name="so101">
  <material name="print"><color rgba="0.95 0.78 0.13 1"/></material>
  <material name="servo"><color rgba="0.09 0.09 0.1 1"/></material>
  <material name="board"><color rgba="0.1 0.3 0.6 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0.0137 0 0.0335"/><mass value="0.147"/>
      <inertia ixx="5.29e-05" iyy="5.29e-05" izz="5.29e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.009 0 0.0045"/><geometry><box size="0.062 0.11 0.009"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0115 0 0.0385"/><geometry><box size="0.031 0.048 0.059"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0.013 0 0.0375"/><geometry><box size="0.018 0.04 0.057"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0.0263 0 0.04265"/><geometry><box size="0.0454 0.0248 0.0367"/></geometry><material name="servo"/></visual>
    <visual><origin xyz="-0.029 0 0.0465"/><geometry><box size="0.004 0.05 0.039"/></geometry><material name="board"/></visual>
  </link>

  <link name="shoulder_link">
    <inertial>
      <origin xyz="-0.0308 0 -0.0253"/><mass value="0.1"/>
      <inertia ixx="3.6e-05" iyy="3.6e-05" izz="3.6e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.004"/><geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.023 0 -0.004"/><geometry><box size="0.046 0.042 0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 0 0.042"/><geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.018 0 0.042"/><geometry><box size="0.036 0.024 0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.044 0 -0.018"/><geometry><box size="0.008 0.046 0.036"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.031 -0.0225 -0.022"/><geometry><box size="0.034 0.005 0.028"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.031 0.0225 -0.022"/><geometry><box size="0.034 0.005 0.028"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0304 0 -0.0417"/><geometry><box size="0.0248 0.036 0.0454"/></geometry><material name="servo"/></visual>
  </link>

  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.0898 -0.0084 0.0184"/><mass value="0.103"/>
      <inertia ixx="3.71e-05" iyy="3.71e-05" izz="3.71e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.008"/><geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 0 0.048"/><geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.064 0 -0.008"/><geometry><box size="0.128 0.024 0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.064 0 0.048"/><geometry><box size="0.128 0.024 0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.071 -0.001 0.02"/><geometry><box size="0.058 0.022 0.048"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.1126 -0.0155 0.0185"/><geometry><box size="0.0248 0.0454 0.037"/></geometry><material name="servo"/></visual>
  </link>

  <link name="lower_arm_link">
    <inertial>
      <origin xyz="-0.0981 0.0032 0.0183"/><mass value="0.104"/>
      <inertia ixx="3.74e-05" iyy="3.74e-05" izz="3.74e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.007"/><geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 0 0.047"/><geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.046 0 -0.007"/><geometry><box size="0.092 0.024 0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.046 0 0.047"/><geometry><box size="0.092 0.024 0.008"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.067 0 0.02"/><geometry><box size="0.05 0.022 0.046"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.105 0.0035 0.02"/><geometry><box size="0.026 0.035 0.054"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.1224 0.0052 0.0185"/><geometry><box size="0.0454 0.0248 0.037"/></geometry><material name="servo"/></visual>
  </link>

  <link name="wrist_link">
    <inertial>
      <origin xyz="-0.0001 -0.0386 0.0281"/><mass value="0.079"/>
      <inertia ixx="2.84e-05" iyy="2.84e-05" izz="2.84e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.005"/><geometry><cylinder radius="0.012" length="0.007"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 0 0.043"/><geometry><cylinder radius="0.012" length="0.007"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 -0.012 -0.005"/><geometry><box size="0.024 0.024 0.007"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 -0.012 0.043"/><geometry><box size="0.024 0.024 0.007"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0015 -0.026 0.02175"/><geometry><box size="0.033 0.008 0.0605"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 -0.045 0.0306"/><geometry><box size="0.0248 0.03 0.0454"/></geometry><material name="servo"/></visual>
  </link>

  <link name="gripper_link">
    <inertial>
      <origin xyz="0.0002 0.0002 -0.0252"/><mass value="0.087"/>
      <inertia ixx="3.13e-05" iyy="3.13e-05" izz="3.13e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="-0.0025 0 -0.0055"/><geometry><box size="0.061 0.048 0.011"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0.0077 0 -0.0234"/><geometry><box size="0.0454 0.036 0.0248"/></geometry><material name="servo"/></visual>
    <visual><origin xyz="-0.025 0 -0.028"/><geometry><box size="0.02 0.046 0.034"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.02315 0 -0.0525"/><geometry><box size="0.0197 0.023 0.015"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0198 0 -0.0675"/><geometry><box size="0.0164 0.018 0.015"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.01645 0 -0.0825"/><geometry><box size="0.0131 0.016 0.015"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0129 0 -0.0972"/><geometry><box size="0.01 0.013 0.0144"/></geometry><material name="print"/></visual>
  </link>

  <link name="moving_jaw_so101_v1_link">
    <inertial>
      <origin xyz="-0.0016 -0.03 0.0193"/><mass value="0.012"/>
      <inertia ixx="4.32e-06" iyy="4.32e-06" izz="4.32e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.002"/><geometry><cylinder radius="0.01" length="0.006"/></geometry><material name="print"/></visual>
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.01" length="0.006"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0005 -0.0115 -0.002"/><geometry><box size="0.019 0.023 0.006"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0005 -0.0115 0.04"/><geometry><box size="0.019 0.023 0.006"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.0005 -0.025 0.019"/><geometry><box size="0.017 0.01 0.048"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.00115 -0.0415 0.019"/><geometry><box size="0.0143 0.023 0.02"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.00365 -0.0605 0.019"/><geometry><box size="0.0133 0.015 0.016"/></geometry><material name="print"/></visual>
    <visual><origin xyz="-0.00715 -0.075 0.0189"/><geometry><box size="0.0103 0.014 0.013"/></geometry><material name="print"/></visual>
  </link>
  <link name="gripper_frame_link"/>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0.0388353 0 0.0624" rpy="3.141593 0 -3.141593"/><axis xyz="0 0 1"/>
    <limit lower="-1.91986" upper="1.91986" effort="2.9" velocity="5.2"/>
  </joint>

  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="-0.0303992 -0.0182778 -0.0542" rpy="-1.570796 -1.570796 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.74533" upper="1.74533" effort="2.9" velocity="5.2"/>
  </joint>

  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm_link"/><child link="lower_arm_link"/>
    <origin xyz="-0.11257 -0.028 0" rpy="0 0 1.570796"/><axis xyz="0 0 1"/>
    <limit lower="-1.69" upper="1.69" effort="2.9" velocity="5.2"/>
  </joint>

  <joint name="wrist_flex" type="revolute">
    <parent link="lower_arm_link"/><child link="wrist_link"/>
    <origin xyz="-0.1349 0.0052 0" rpy="0 0 -1.570796"/><axis xyz="0 0 1"/>
    <limit lower="-1.65806" upper="1.65806" effort="2.9" velocity="5.2"/>
  </joint>

  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_link"/><child link="gripper_link"/>
    <origin xyz="0 -0.0611 0.0181" rpy="1.570796 0.0486795 3.141593"/><axis xyz="0 0 1"/>
    <limit lower="-2.74385" upper="2.84121" effort="2.9" velocity="5.2"/>
  </joint>

  <joint name="gripper" type="revolute">
    <parent link="gripper_link"/><child link="moving_jaw_so101_v1_link"/>
    <origin xyz="0.0202 0.0188 -0.0234" rpy="1.570796 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.174533" upper="1.74533" effort="2.9" velocity="5.2"/>
  </joint>

  <joint name="gripper_frame_joint" type="fixed">
    <parent link="gripper_link"/><child link="gripper_frame_link"/>
    <origin xyz="-0.0079 -0.000218 -0.0981274" rpy="0 3.141593 0"/>
  </joint>
</robot>
