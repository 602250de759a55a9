skills: /etc/skillyard/pack
models_dir: /opt/skillyard/models
data_dir: /var/lib/skillyard
socket: /run/skillyard/api.sock
time_zone: Asia/Shanghai
