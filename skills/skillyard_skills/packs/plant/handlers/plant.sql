CREATE TABLE devices (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  running INTEGER NOT NULL,
  set_speed INTEGER NOT NULL,          -- rpm
  base_heat REAL NOT NULL,             -- degrees above the room when running at no speed
  working_pressure REAL NOT NULL,      -- kPa
  humidity REAL NOT NULL,              -- percent
  parts INTEGER NOT NULL,
  temperature_limit REAL NOT NULL,
  pressure_limit REAL NOT NULL,
  muted_until REAL NOT NULL DEFAULT 0  -- seconds since the epoch
);

INSERT INTO devices VALUES
  ('M-03', '3号机',     1, 1500,  25.5, 520, 46, 1280,  75, 700, 0),
  ('M-05', '5号机',     0, 1200,  22.0, 500, 48,  310,  75, 700, 0),
  ('M-12', '12号机',    1, 2400,  30.2, 610, 51, 2045,  75, 700, 0),
  ('F-03', '3#炉',      1,  600, 815.0, 104, 22,   96, 900, 150, 0),
  ('C-02', '2号空压机', 1, 2900,  18.4, 780, 55,    0,  95, 900, 0),
  ('P-01', '1号冷却泵', 1, 1450,   3.0, 320, 68,    0,  60, 450, 0),
  ('A-01', '一线主控',  1,  900,   6.5, 101, 40,    0,  55, 150, 0);

CREATE VIEW readings AS
SELECT *,
  running * set_speed AS speed,
  round(24 + running * (base_heat + set_speed * 0.01), 1) AS temperature,
  CASE WHEN running THEN working_pressure ELSE 101 END AS pressure,
  round(running * (0.4 + set_speed * 0.0011), 2) AS vibration,
  CASE WHEN running THEN 'RUNNING' ELSE 'STOPPED' END AS state,
  (SELECT count(*) FROM alarms WHERE device = devices.id AND NOT acknowledged) AS open_alarms
FROM devices;

CREATE VIEW breaches (device, quantity, reading, threshold, muted_until) AS
SELECT id, 'temperature', temperature, temperature_limit, muted_until
FROM readings WHERE temperature > temperature_limit
UNION ALL
SELECT id, 'pressure', pressure, pressure_limit, muted_until
FROM readings WHERE pressure > pressure_limit;

CREATE TABLE alarms (
  number INTEGER PRIMARY KEY,
  device TEXT NOT NULL REFERENCES devices,
  quantity TEXT NOT NULL,
  reading REAL NOT NULL,
  threshold REAL NOT NULL,
  active INTEGER NOT NULL DEFAULT 1,   -- the reading is still above the limit
  acknowledged INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE work_orders (
  number INTEGER PRIMARY KEY,
  device TEXT NOT NULL REFERENCES devices,
  state TEXT NOT NULL DEFAULT 'OPEN'
);

INSERT INTO work_orders (device) VALUES ('M-05');

CREATE TABLE inspections (device TEXT NOT NULL REFERENCES devices, time TEXT NOT NULL);

PRAGMA user_version = 1
