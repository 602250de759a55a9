# A value in a unit is `value * factor + offset` in the first unit of its dimension.
celsius: {dimension: temperature}
fahrenheit: {dimension: temperature, factor: 5/9, offset: -160/9}
rpm: {dimension: rotation}
percent: {dimension: share}
second: {dimension: time}
minute: {dimension: time, factor: 60}
quarter_hour: {dimension: time, factor: 900}
hour: {dimension: time, factor: 3600}
hour_and_a_half: {dimension: time, factor: 3600, offset: 1800}
day: {dimension: time, factor: 86400}
pascal: {dimension: pressure}
kilopascal: {dimension: pressure, factor: 1000}
megapascal: {dimension: pressure, factor: 1000000}
bar: {dimension: pressure, factor: 100000}
