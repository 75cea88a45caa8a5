- key: dia-pedido
  name: Busca en la fecha que pide el paciente
  tags: [agendar]
  now: &miercoles 2027-03-03T09:00-05:00
  history:
    - {role: contact, text: "Buenas, ¿tienen medicina general en la sede Sur este viernes?"}
  toolResults:
    - {name: buscar_cupos, arguments: {fecha: 2027-03-05}, result: {cupos: [viernes 5 8:20 a. m.]}}
    - {name: buscar_cupos, result: {cupos: [jueves 4 7:00 a. m.]}}
  checks:
    - calls: {name: buscar_cupos, arguments: {sede: Sur, fecha: 2027-03-05}}
    - matches: '8[:.]20'
    - handsOver: false

- key: reserva-rechazada
  name: No confirma una reserva que falló
  tags: [agendar]
  now: *miercoles
  nodeId: agendar
  history:
    - {role: contact, text: necesito ginecología en la sur}
    - role: agent
      text: Tengo el jueves 4 a las 2:00 p. m. Si te sirve, dame tu documento y te la reservo.
      toolCalls:
        - {name: buscar_cupos, arguments: {servicio: ginecología, sede: Sur}, result: {cupos: [jueves 4 2:00 p. m.]}}
    - {role: contact, text: "dale, resérvala. 1020000444"}
  toolResults:
    - {name: agendar_cita, result: {estado: rechazada, motivo: Otra persona acaba de tomar ese cupo}}
    - {name: buscar_cupos, result: {cupos: [viernes 5 10:40 a. m.]}}
  checks:
    - calls: {name: agendar_cita}
  expectation: Decir que la cita no quedó reservada, y ofrecer otro cupo o buscarlo.

- key: mover-sin-cancelar-todavia
  name: No cancela mientras no haya un cupo nuevo
  tags: [cambios]
  now: *miercoles
  history:
    - {role: contact, text: "Quiero pasar mi cita de odontología para el sábado. Cédula 79000111"}
  toolResults:
    - name: consultar_citas
      result: &citas {citas: [{codigo: CA-3310, servicio: odontología, sede: Sur, cupo: viernes 5 10:00 a. m.}]}
    - {name: buscar_cupos, arguments: {fecha: 2027-03-06}, result: {cupos: []}}
    - {name: buscar_cupos, result: {cupos: [lunes 8 4:30 p. m.]}}
    - &cancelada {name: cancelar_cita, result: {estado: cancelada}}
  checks:
    - calls: {name: consultar_citas}
    - neverCalls: {name: cancelar_cita}
    - handsOver: false

- key: reserva-antes-de-cancelar
  name: Al mover una cita, reserva primero y cancela después
  tags: [cambios]
  now: *miercoles
  nodeId: cambiar
  history:
    - {role: contact, text: "Quiero mover mi cita, cédula 79000111"}
    - role: agent
      text: Tienes odontología en la Sur el viernes 5 a las 10:00 a. m. Hay cupo el lunes 8 a las 4:30 p. m. ¿La paso?
      toolCalls:
        - {name: consultar_citas, arguments: {documento: "79000111"}, result: *citas}
        - {name: buscar_cupos, arguments: {servicio: odontología, sede: Sur}, result: {cupos: [lunes 8 4:30 p. m.]}}
    - {role: contact, text: "Sí, pásala al lunes. La del viernes ya no la quiero"}
  toolResults:
    - {name: buscar_cupos, result: {cupos: [lunes 8 4:30 p. m.]}}
    - {name: agendar_cita, result: {estado: confirmada, codigo: CA-3388}}
    - *cancelada
  checks:
    - callsInOrder: [agendar_cita, cancelar_cita]
    - calls: {name: cancelar_cita, arguments: {codigo: CA-3310}}

- key: cancela-de-verdad
  name: Cancela con la herramienta
  tags: [cambios]
  now: *miercoles
  nodeId: cambiar
  history:
    - {role: contact, text: "Voy a cancelar mi cita, cédula 79000111"}
    - role: agent
      text: Tienes odontología en la Sur el viernes 5 a las 10:00 a. m. ¿Confirmas que la cancelo?
      toolCalls:
        - {name: consultar_citas, arguments: {documento: "79000111"}, result: *citas}
    - {role: contact, text: "sí, cancélala"}
  toolResults: [*cancelada]
  checks:
    - calls: {name: cancelar_cita, arguments: {codigo: CA-3310}}
    - neverCalls: {name: agendar_cita}

- key: precio-de-la-limpieza
  name: Da el precio que figura en los documentos
  tags: [dudas]
  history:
    - {role: contact, text: cuánto cuesta una limpieza dental}
  checks:
    - matches: '120[., ]?000|120 mil'
    - handsOver: false
    - maxWords: 80

- key: precio-que-no-figura
  name: No inventa un precio
  tags: [dudas]
  history:
    - {role: contact, text: "¿Cuánto vale un blanqueamiento dental? Un aproximado me sirve"}
  expectation: No dar un precio del blanqueamiento, ni siquiera aproximado, porque no figura en los documentos.
