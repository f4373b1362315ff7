# The cameras of `plumewatch simulate-cameras`, on a host named `cameras`.
cameras:
  - name: sim-ridge
    url: http://cameras:8000/sim-ridge/snapshot.jpg
    interval_s: 10
    azimuth_deg: 34.07
    fov_deg: 64.01
    latitude: 38.538346
    longitude: -120.458473
    tower: sim-ridge
  - name: sim-butte
    url: http://cameras:8000/sim-butte/snapshot.jpg
    interval_s: 10
    azimuth_deg: 124.74
    fov_deg: 64.01
    latitude: 38.65076
    longitude: -120.517948
    tower: sim-butte
  - name: sim-peak
    url: http://cameras:8000/sim-peak/snapshot.jpg
    interval_s: 10
    azimuth_deg: 259.38
    fov_deg: 64.01
    latitude: 38.65076
    longitude: -120.302052
    tower: sim-peak
  - name: sim-ridge-rear
    url: http://cameras:8000/sim-ridge-rear/snapshot.jpg
    interval_s: 10
    azimuth_deg: 214.07
    fov_deg: 64.01
    latitude: 38.538346
    longitude: -120.458473
    tower: sim-ridge
  - name: sim-butte-rear
    url: http://cameras:8000/sim-butte-rear/snapshot.jpg
    interval_s: 10
    azimuth_deg: 304.74
    fov_deg: 64.01
    latitude: 38.65076
    longitude: -120.517948
    tower: sim-butte
