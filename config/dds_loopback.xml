<?xml version="1.0" encoding="UTF-8"?>
<!-- Keeps Fast DDS on this machine: no multicast, and no socket but on 127.0.0.1. The demo and the tests use it.
     Name it in FASTRTPS_DEFAULT_PROFILES_FILE, with ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <!-- Nodes that start together overflow the default buffer with their announcements. Linux grants at most
           net.core.rmem_max. -->
      <receiveBufferSize>4194304</receiveBufferSize>
      <!-- How many processes can find each other. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <!-- Room for whole 720p frames, which the default segment would cut into pieces. -->
      <segment_size>33554432</segment_size>
      <maxMessageSize>4194304</maxMessageSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="gamma_loopback" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>loopback</transport_id>
        <transport_id>shared_memory</transport_id>
      </userTransports>
      <builtin>
        <!-- Two processes that miss each other's first announcements wait for the next, by default for 3 s. -->
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
  <!-- A server drops its reply if it has not discovered the client within this time. The default of 100 ms is too
       short for a client that has just started on a busy machine. -->
  <publisher profile_name="service">
    <qos><reliability><max_blocking_time><sec>5</sec><nanosec>0</nanosec></max_blocking_time></reliability></qos>
  </publisher>
</profiles>
