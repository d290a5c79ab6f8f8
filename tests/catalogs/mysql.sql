-- In the form that mysqldump --no-data writes.
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
DROP TABLE IF EXISTS `stores`;
CREATE TABLE `stores` (
  `id` int unsigned NOT NULL AUTO_INCREMENT, # the shop's own number
  `name` varchar(40) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL COMMENT 'the store\'s name; unique',
  `state` enum('calm','busy') DEFAULT 'calm',
  `open` tinyint(1) NOT NULL DEFAULT '1',
  `rating` double(3,1) DEFAULT NULL,
  `notes` longtext,
  `changed` datetime(6) DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  PRIMARY KEY (`id`),
  UNIQUE KEY `by_name` (`name`),
  KEY `by_state` (`state`,`open`),
  FULLTEXT KEY `by_notes` (`notes`),
  CONSTRAINT `rated` CHECK ((`rating` >= 0))
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4;
LOCK TABLES `stores` WRITE;
UNLOCK TABLES;
