<!-- The same on every shard. Once it holds records, the shards' number and order are fixed. -->
<clickhouse>
  <remote_servers>
    <turnlog>
      <shard>
        <replica>
          <host>shard1</host>
          <port>9000</port>
          <user>turnlog</user>
          <password from_env="CLICKHOUSE_PASSWORD"/>
        </replica>
      </shard>
      <shard>
        <replica>
          <host>shard2</host>
          <port>9000</port>
          <user>turnlog</user>
          <password from_env="CLICKHOUSE_PASSWORD"/>
        </replica>
      </shard>
    </turnlog>
  </remote_servers>
</clickhouse>
